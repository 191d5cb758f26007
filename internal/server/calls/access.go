package calls

import (
	"context"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
)

var errNotToday = refusal.Forbidden("That call is from an earlier day. Staff see today’s calls; a manager can look it up for you.")

// allowedCall returns one call if the viewer may see it, with the directory that decided so.
func (s *Handlers) allowedCall(ctx context.Context, v auth.Viewer, id uuid.UUID) (report.Record, *practice.Directory, error) {
	c, err := s.Reports.Call(ctx, id)
	if err != nil {
		return report.Record{}, nil, err
	}
	directory, err := s.Directory(ctx)
	if err != nil {
		return report.Record{}, nil, err
	}
	switch site := directory.Site(c.SiteID); {
	case !v.Scope.Allows(site.ID):
		return report.Record{}, nil, server.ErrSiteForbidden
	case !v.Role.AtLeast(auth.Manager) && site.Day(c.StartedAt) != site.Day(s.Now()):
		return report.Record{}, nil, errNotToday
	}
	return c, directory, nil
}
