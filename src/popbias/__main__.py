from popbias.cli import main

main(prog_name="popbias")
