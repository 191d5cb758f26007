package asterisk

import (
	"fmt"

	"callvault/internal/provider"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/vault"
)

// Parse implements provider.Provider. Each item is read alone, since a batch may end anywhere.
func (p Provider) Parse(e vault.Event) (parsed provider.Parsed, err error) {
	items, err := batch.Decode(e.Body)
	if err != nil {
		return parsed, err
	}
	space := p.Info().IDSpace(e.SourceName)
	for i, item := range items {
		switch item.Kind {
		case batch.Event, batch.Snapshot, batch.Gone:
			parsed.Facts = append(parsed.Facts, eventFacts(item)...)
			parsed.Staff = append(parsed.Staff, memberFacts(item)...)
		case batch.QueueLog, batch.CDR:
			facts, err := lineFacts(item, space)
			if parsed.Facts = append(parsed.Facts, facts...); err != nil {
				parsed.Note(fmt.Sprintf("Item %d is a log's line that was not used, because %v.", i+1, err))
			}
		default:
			parsed.Note(fmt.Sprintf("Item %d is of a kind that this release does not know, so it was not used.", i+1))
		}
	}
	return parsed, nil
}
