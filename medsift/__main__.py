from medsift.cli.main import run

run()
