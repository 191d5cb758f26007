package app

import "callvault/internal/server"

func (a *App) startPrivacy(_ func()) server.PrivacyDeps { return server.PrivacyDeps{} }
