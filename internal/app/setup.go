package app

import "callvault/internal/server"

func (a *App) setupDeps(_, _ func()) server.SetupDeps { return server.SetupDeps{} }
