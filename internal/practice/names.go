package practice

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice/practicedb"
)

// NameKind says what is named.
type NameKind string

// The things that have names. The values are stored.
const (
	StaffNames NameKind = "staff"
	QueueNames NameKind = "queue"
)

// Names knows what the staff, or the queues, are called. Ids with one name are one group:
// a person with several phones, say. A group's key is its name, or the id of one that has none.
type Names struct {
	kind        NameKind
	own, listed map[string]string   // by id
	groups      map[string][]string // the ids that were given each name
	// holders has, for a short stand-in, the unnamed ids that are known to have it.
	holders map[string][]string
	// bySource has every phone system's names, also those that another contradicts.
	bySource map[sourceID]string
	// followers has, for a phone system's name, the ids that go by it for want of one of the practice's own.
	followers map[string][]string
}

// sourceID is an id as one source uses it.
type sourceID struct {
	source int32
	id     string
}

// StaffName returns what to show for a call's agent, or "" for none.
func (d *Directory) StaffName(id string) string { return d.Names(StaffNames).Of(id) }

// QueueName returns what to show for a call's queue, or "" for none.
func (d *Directory) QueueName(id string) string { return d.Names(QueueNames).Of(id) }

// Names returns the names of one kind. A nil directory has only stand-ins.
func (d *Directory) Names(kind NameKind) (n Names) {
	if d != nil {
		n = d.names[kind]
	}
	n.kind = kind
	return n
}

// Own returns the name that the practice gave an id, if any.
func (n Names) Own(id string) string { return n.own[id] }

// Listed returns the phone system's name for an id, if any, which may be the id itself.
func (n Names) Listed(id string) string {
	if n.listed[id] == "" && readable(id) {
		return id
	}
	return n.listed[id]
}

// ListedBy returns one source's latest name for an id, whether or not it is shown.
func (n Names) ListedBy(source int32, id string) string { return n.bySource[sourceID{source, id}] }

// Followers lists the other ids that a name given to this one would rename too. See Key.
func (n Names) Followers(id string) []string { return n.followers[id] }

// Key returns the key of an id's group. Some calls hold a provider's name where others hold
// its id, so a name that the practice gave to the first holds for both.
func (n Names) Key(id string) string {
	return cmp.Or(n.own[id], n.own[n.listed[id]], n.listed[id], id)
}

// Group returns the key of the group that a name, or any of its ids, stands for.
func (n Names) Group(nameOrID string) string {
	if len(n.groups[nameOrID]) > 0 {
		return nameOrID
	}
	return n.Key(nameOrID)
}

// IDs lists the ids in a group.
func (n Names) IDs(key string) []string {
	ids := append([]string{}, n.groups[key]...)
	if n.Key(key) == key && !slices.Contains(ids, key) {
		ids = append(ids, key)
	}
	return ids
}

// Of returns what to show for an id.
func (n Names) Of(id string) string { return n.Label(n.Key(id)) }

// Label returns what to show for a group: its name, or a stand-in for its id.
func (n Names) Label(key string) string {
	if len(n.groups[key]) > 0 {
		return key
	}
	short, long := standIn(n.kind, key)
	if len(n.groups[short]) > 0 || slices.ContainsFunc(n.holders[short], func(id string) bool { return id != key }) {
		return long
	}
	return short
}

// StandIn words an id as if it had no name.
func (n Names) StandIn(id string) string {
	short, _ := standIn(n.kind, id)
	return short
}

// Among returns the same names, with stand-ins that also tell these ids or keys apart.
// Without it, they are told apart only from those that a site has been given.
func (n Names) Among(ids []string) Names {
	holders := map[string][]string{}
	maps.Copy(holders, n.holders)
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		// Two are enough to show that a stand-in is shared.
		if short, _ := standIn(n.kind, id); n.Key(id) == id && len(holders[short]) < 2 && !slices.Contains(holders[short], id) {
			holders[short] = append(slices.Clone(holders[short]), id)
		}
	}
	n.holders = holders
	return n
}

// loadNames needs the mappings and the extensions.
func (d *Directory) loadNames(ctx context.Context, q postgres.Querier) error {
	rows, err := practicedb.New(q).NameList(ctx)
	if err != nil {
		return fmt.Errorf("read the names of staff and queues: %w", err)
	}
	d.names = map[NameKind]Names{StaffNames: d.buildNames(StaffNames, rows), QueueNames: d.buildNames(QueueNames, rows)}
	return nil
}

func (d *Directory) buildNames(kind NameKind, rows []practicedb.NameListRow) Names {
	n := Names{kind: kind, own: map[string]string{}, listed: map[string]string{}, groups: map[string][]string{}}
	n.bySource, n.followers = map[sourceID]string{}, map[string][]string{}
	var ids, disputed []string
	for _, row := range rows {
		if NameKind(row.Kind) != kind {
			continue
		}
		ids, n.own[row.ID] = append(ids, row.ID), cmp.Or(row.OwnName, n.own[row.ID])
		if row.ListedName == "" {
			continue
		}
		if other := n.listed[row.ID]; other != "" && other != row.ListedName {
			disputed = append(disputed, row.ID)
		}
		n.listed[row.ID], n.bySource[sourceID{row.SourceID, row.ID}] = row.ListedName, row.ListedName
	}
	// Either name would be shown for the other phone system's person too.
	for _, id := range disputed {
		delete(n.listed, id)
	}
	for id, ext := range d.extensions {
		if checkName(ext.Name) == nil {
			n.listed[id] = ext.Name
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if key := n.Key(id); key != id {
			n.groups[key] = append(n.groups[key], id)
		}
		if name := n.listed[id]; name != "" && name != id && n.own[id] == "" {
			n.followers[name] = append(n.followers[name], id)
		}
	}

	var mapped []string
	for p := range d.mappings {
		if p.Kind != call.PlaceSource && (p.Kind == call.PlaceQueue) == (kind == QueueNames) {
			mapped = append(mapped, p.Value)
		}
	}
	return n.Among(mapped)
}
