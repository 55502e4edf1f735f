from medsift.cli.main import main

main()
