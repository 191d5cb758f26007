package app

import "callvault/internal/server"

func (a *App) startImports(wakeWorkers func()) server.ImportDeps { return server.ImportDeps{} }
