package app

import "callvault/internal/server"

func (a *App) startStatus() server.StatusDeps { return server.StatusDeps{} }
