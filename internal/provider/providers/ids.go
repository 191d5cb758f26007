package providers

import (
	"cmp"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/provider/imported"
)

// CallIDs lists every id that a call with this provider's id can have, whichever sources exist.
func CallIDs(providerCallID string) []uuid.UUID {
	ids := make([]uuid.UUID, 0, len(List)+1)
	for _, s := range List {
		if info := s.Info(); !info.CustodyOnly {
			ids = append(ids, call.ID(info.Name, providerCallID))
		}
	}
	return append(ids, call.ID(imported.Name, providerCallID))
}

// OwnerOf says whose id it is, or imported.Name if nobody's. An export proves that
// by the call's own id, which was derived from it; failing that, its form tells.
func OwnerOf(providerCallID string, id uuid.UUID) (name string, exported bool) {
	proves := func(name string) bool { return id != uuid.Nil && call.ID(name, providerCallID) == id }
	if proves(imported.Name) {
		return imported.Name, true
	}
	for _, s := range List {
		switch info := s.Info(); {
		case info.CustodyOnly:
		case proves(info.Name):
			return info.Name, true
		case name == "" && info.IDForm != nil && info.IDForm.MatchString(providerCallID):
			name = info.Name
		}
	}
	return cmp.Or(name, imported.Name), false
}
