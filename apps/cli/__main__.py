from apps.cli.main import main

main(prog_name="waggle")
