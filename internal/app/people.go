package app

import "callvault/internal/server"

func (a *App) peopleDeps() server.PeopleDeps { return server.PeopleDeps{} }
