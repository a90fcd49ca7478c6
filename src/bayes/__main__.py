from bayes.cli import main

main()
