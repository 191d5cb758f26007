package alert

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"callvault/internal/insight/trust"
)

type slackMessage struct {
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// Slack reads mentions and disguised links between angle brackets even with markup off.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string       `json:"contentType"`
	Content     adaptiveCard `json:"content"`
}

type adaptiveCard struct {
	Schema  string       `json:"$schema"`
	Type    string       `json:"type"`
	Version string       `json:"version"`
	Body    []richText   `json:"body"`
	Actions []cardAction `json:"actions"`
}

// richText, unlike a TextBlock, reads no Markdown.
type richText struct {
	Type    string    `json:"type"`
	Inlines []textRun `json:"inlines"`
}

type textRun struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Weight string `json:"weight,omitempty"`
	Color  string `json:"color,omitempty"`
}

type cardAction struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

type jsonMessage struct {
	ID      string       `json:"id"`
	Kind    Kind         `json:"kind"`
	At      string       `json:"at"`
	Codes   []trust.Code `json:"codes"`
	Title   string       `json:"title"`
	Message string       `json:"message"`
	URL     string       `json:"url"`
}

func payload(format Format, d Delivery) []byte {
	n := d.Notice
	switch format {
	case Slack:
		return compact(slackMessage{Text: slackEscapes.Replace(n.Title + "\n\n" + n.Text())})
	case Teams:
		return compact(teamsMessage{"message", []teamsAttachment{{"application/vnd.microsoft.card.adaptive", cardOf(n)}}})
	default:
		// No field is called "text", which Slack would take for markup if the wrong format was chosen.
		return compact(jsonMessage{d.ID, n.Kind, n.At.UTC().Format(time.RFC3339), append([]trust.Code{}, n.Codes...), n.Title, n.Text(), n.Link})
	}
}

func cardOf(n Notice) adaptiveCard {
	card := adaptiveCard{
		Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2",
		Actions: []cardAction{{"Action.OpenUrl", cmp.Or(n.LinkText, "Open the status page"), n.Link}},
	}
	add := func(text, weight, color string) {
		// A card runs {{DATE(...)}} and {{TIME(...)}} in any text.
		text = strings.NewReplacer("{{DATE", "{{ DATE", "{{TIME", "{{ TIME").Replace(text)
		card.Body = append(card.Body, richText{"RichTextBlock", []textRun{{"TextRun", text, weight, color}}})
	}
	add(n.Title, "bolder", map[Kind]string{Opened: "attention", Ended: "good"}[n.Kind])
	for _, part := range n.Parts {
		if len(n.Parts) > 1 {
			add(part.Heading, "bolder", "")
		}
		for _, line := range part.Lines {
			add(line, "", "")
		}
	}
	return card
}

// compact leaves < and & as they are, which would otherwise take six bytes each.
func compact[T slackMessage | teamsMessage | jsonMessage](message T) []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(message) // These types always encode.
	return body.Bytes()
}
