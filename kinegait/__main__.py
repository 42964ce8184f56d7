from kinegait.cli import main

main(prog_name="kinegait")
