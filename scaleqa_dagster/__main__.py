from scaleqa_dagster.cli import main

main()
