from count2query.cli.main import script

script()
