// Package providers is the list of the systems that this release knows, and what follows from the list.
package providers

import (
	"cmp"
	"slices"

	"callvault/internal/provider"
	"callvault/internal/provider/asterisk"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/generic"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/provider/standard"
	"callvault/internal/provider/stripe"
	"callvault/internal/provider/telnyx"
	"callvault/internal/provider/threecx"
	"callvault/internal/provider/twilio"
)

// List is in the order in which pages and help offer them.
var List = []provider.System{
	twilio.Provider{},
	telnyx.Provider{},
	ringcentral.Provider{},
	generic.Provider{},
	asterisk.Provider{},
	threecx.System{},
	stripe.Provider{},
	standard.Provider{},
}

// Where returns the descriptions that pass a test, in the list's order.
func Where(passes func(provider.Info) bool) (infos []provider.Info) {
	for _, s := range List {
		if info := s.Info(); passes(info) {
			infos = append(infos, info)
		}
	}
	return infos
}

// Named returns a system's description, which is zero for a name that is not listed.
func Named(name string) provider.Info {
	for _, s := range List {
		if info := s.Info(); info.Name == name {
			return info
		}
	}
	return provider.Info{}
}

// Logs returns the layouts of every system's call logs, by format.
func Logs() (layouts []*calllog.Layout) {
	for _, s := range List {
		layouts = append(layouts, s.Info().Logs...)
	}
	slices.SortFunc(layouts, func(a, b *calllog.Layout) int { return cmp.Compare(a.Format, b.Format) })
	return layouts
}
