from eigenblock.app.cli.main import main

main()
