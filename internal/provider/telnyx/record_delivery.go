package telnyx

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"callvault/internal/provider"
)

// deliveries lists the webhooks that Telnyx sent or tried to. It covers the whole
// account, text messages included, so only the types that tell of calls are taken.
var deliveries = list{
	path:     "/v2/webhook_deliveries",
	filter:   url.Values{"filter[event_type]": {strings.Join(slices.Sorted(maps.Keys(readers)), ",")}},
	pageSize: 250,
	limit:    perMinute("webhook_deliveries", cautiousRate),
	record:   deliveryRecord,
}

// eventLabel is what it takes to file an event.
type eventLabel struct {
	ID      loose `json:"id"`
	Type    loose `json:"event_type"`
	Payload struct {
		Session    loose `json:"call_session_id"`
		Connection loose `json:"connection_id"`
	} `json:"payload"`
}

// labelOf reports false for anything but an event that tells of a call.
func labelOf(event json.RawMessage) (label eventLabel, ofACall bool) {
	err := json.Unmarshal(event, &label)
	return label, err == nil && readers[string(label.Type)] != nil
}

// deliveryRecord keeps only the event: the attempts around it quote URLs and headers, which may hold secrets.
func deliveryRecord(row json.RawMessage) (provider.Record, loose, bool) {
	var delivery struct {
		Webhook json.RawMessage `json:"webhook"`
	}
	err := json.Unmarshal(row, &delivery)
	label, ofACall := labelOf(delivery.Webhook)
	return provider.Record{Kind: kindEvent, Key: string(label.ID), Body: delivery.Webhook}, label.Payload.Connection, err == nil && ofACall
}
