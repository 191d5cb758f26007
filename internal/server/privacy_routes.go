package server

import (
	"context"

	"callvault/internal/access/auth"
	"callvault/internal/access/removal"
	"callvault/internal/ingest/privacy"
	"callvault/web/templates"
)

const privacyPath = string(templates.TabPrivacy)

// PrivacyDeps is what the privacy routes need.
type PrivacyDeps struct {
	eraser *privacy.Eraser
	// erasing has room for one, because an erasure reads every raw event.
	erasing       chan struct{}
	checkRemovals func(context.Context) (removal.Back, error)
}

// NewPrivacyDeps returns PrivacyDeps that erase with eraser. Requests wait for checkRemovals, which is a removal.Keeper's Check.
func NewPrivacyDeps(eraser *privacy.Eraser, checkRemovals func(context.Context) (removal.Back, error)) PrivacyDeps {
	return PrivacyDeps{eraser: eraser, erasing: make(chan struct{}, 1), checkRemovals: checkRemovals}
}

// A number travels only in the body of a POST.
func (s *Server) privacyRoutes() []route {
	return []route{
		{pattern: "GET " + privacyPath, least: auth.Admin, handle: s.privacyPage},
		{pattern: "POST " + privacyPath, least: auth.Admin, handle: s.retentionChange, audit: "retention.change"},
		{pattern: "POST " + privacyPath + "/find", least: auth.Admin, handle: s.callerFind, audit: "caller.find"},
		{pattern: "POST " + privacyPath + "/erase", least: auth.Admin, handle: s.callerErase, audit: "caller.erase", stream: true},
	}
}
