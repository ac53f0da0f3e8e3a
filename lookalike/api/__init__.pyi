from .app import routes as routes, serve as serve
