from count2query.cli.main import main

raise SystemExit(main())
