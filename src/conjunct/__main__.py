"""``python -m conjunct`` is the command line."""

from conjunct.cli.app import main

main()
