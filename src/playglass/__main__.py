from playglass.cli import main

main()
