"""`server` is the WSGI application; `python app.py` serves it."""

import sys

if __name__ == "__main__":
    from mahaviz.cli import main

    sys.exit(main(["serve", *sys.argv[1:]]))
else:
    from mahaviz.spec import ServerConfig
    from mahaviz.web.server.app import create_app

    server = create_app(ServerConfig.from_environment())
