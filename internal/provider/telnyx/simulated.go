package telnyx

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// hasDerivedIDs is a second proof, since a real Telnyx connection could have the simulated one's number.
// The simulator derives a leg's id from the session's, and an event's from the leg's.
func hasDerivedIDs(body []byte) bool {
	const mostLegs = 16
	var webhook struct {
		Data struct {
			ID      string `json:"id"`
			Type    string `json:"event_type"`
			Payload struct {
				Session string `json:"call_session_id"`
				Leg     string `json:"call_leg_id"`
			} `json:"payload"`
		} `json:"data"`
	}
	if json.Unmarshal(body, &webhook) != nil {
		return false
	}
	for n := range mostLegs {
		e := webhook.Data
		if leg := derivedID(e.Payload.Session, "leg", strconv.Itoa(n)); leg == e.Payload.Leg || derivedID(leg, e.Type, "") == e.ID {
			return true
		}
	}
	return false
}

func derivedID(of ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(of, "\n")))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
