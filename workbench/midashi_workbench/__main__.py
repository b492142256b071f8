from midashi_workbench.cli.main import main

main()
