package app

import "callvault/internal/server"

func (a *App) startInspector(_ func()) server.VaultDeps { return server.VaultDeps{} }
