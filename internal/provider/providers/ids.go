package providers

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/imported"
)

// SourceSpaces lists the id spaces that a source of this name could have to itself.
func SourceSpaces(source string) (spaces []string) {
	for _, s := range List {
		if _, sends := s.(provider.Provider); sends {
			if space := s.Info().IDSpace(source); provider.IsSourceSpace(space) {
				spaces = append(spaces, space)
			}
		}
	}
	return spaces
}

// CallIDs lists every id that a call with this provider's id can have: with any provider, and in any of the sources' own spaces.
func CallIDs(providerCallID string, sourceSpaces ...string) []uuid.UUID {
	ids := make([]uuid.UUID, 0, len(sourceSpaces)+len(List)+1)
	for _, space := range sourceSpaces {
		ids = append(ids, call.ID(space, providerCallID))
	}
	for _, s := range List {
		// A system that only writes logs has ids of its own only if their form shows them.
		_, sends := s.(provider.Provider)
		if info := s.Info(); !info.CustodyOnly && (sends || info.IDForm != nil) {
			ids = append(ids, call.ID(info.Name, providerCallID))
		}
	}
	return append(ids, call.ID(imported.Name, providerCallID))
}

// OwnerOf gives an id's space, or imported.Name if it is nobody's. An export proves that
// by the call's own id, which was derived from it; failing that, its form tells.
func OwnerOf(providerCallID string, id uuid.UUID, sourceSpaces ...string) (name string, exported bool) {
	proves := func(name string) bool { return id != uuid.Nil && call.ID(name, providerCallID) == id }
	if proves(imported.Name) {
		return imported.Name, true
	}
	if i := slices.IndexFunc(sourceSpaces, proves); i >= 0 {
		return sourceSpaces[i], true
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

// IsUniqueID reports whether an id in that space is of a kind that is never used again.
func IsUniqueID(space, providerCallID string) bool {
	const shortestUnique = 20 // CALL17 has the form of a provider's ids, but is a counter.
	return Named(space).GlobalIDs && len(providerCallID) >= shortestUnique
}
