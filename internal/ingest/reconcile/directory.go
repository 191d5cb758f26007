package reconcile

import (
	"context"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

const directoryEvery = time.Hour

// readDirectory brings the provider's names, queues and sites into the practice's mapping.
func (a *sourceRunner) readDirectory(ctx context.Context) (time.Duration, error) {
	lister, _ := a.account.(provider.Lister)
	entries, err := lister.Directory(ctx)
	if err != nil {
		return a.SweepEvery, err
	}
	listed := make([]practice.ListedExtension, len(entries))
	for i, e := range entries {
		clean := func(text string) string { return vault.CleanText(text, 100) }
		listed[i] = practice.ListedExtension{
			Extension: call.Extension{Kind: e.Kind, Name: clean(e.Name)}, ID: clean(e.ID), Number: clean(e.Number), Site: clean(e.Site), Zone: e.Zone,
		}
	}
	if len(a.Practice.Current().Changed(listed)) == 0 {
		return directoryEvery, nil
	}
	err = practice.Edit(ctx, a.Pool, func(e *practice.Editor) error { return e.SetExtensions(ctx, e.Before.Changed(listed), a.Now()) })
	if err != nil {
		return retryAfter, err
	}
	a.Stored()
	return directoryEvery, nil
}
