package app

import "callvault/internal/server"

func (a *App) startAlerts() server.AlertDeps { return server.AlertDeps{} }
