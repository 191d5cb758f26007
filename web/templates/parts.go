package templates

// Tone is the colour of a state. A word always says the same thing beside it.
type Tone string

// The tones. Each is also a class in the stylesheet.
const (
	Plain Tone = "plain"
	Good  Tone = "good"
	Busy  Tone = "busy"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
	Held  Tone = "held"  // put by for later, as a message is
	Vague Tone = "vague" // not known
)

// Badge is a state in a word or two.
type Badge struct {
	Text string
	Tone Tone
}

// Figure is a labelled value. An empty Value is unknown, and drawn as a dash.
type Figure struct {
	Label string
	Value string
	Note  string
}

// Definition says how a figure is counted.
type Definition struct {
	Term    string
	Meaning string
}

// Option is one choice of a drop-down list.
type Option struct {
	Value string
	Label string
}

// Choice is a drop-down list and what is chosen in it.
type Choice struct {
	Options []Option
	Chosen  string
}

// Empty stands where there is nothing to show, and says what to do next.
type Empty struct {
	Title    string
	Advice   string
	Command  string // optional
	LinkText string // optional, with LinkURL
	LinkURL  string
}

// ListFootID is the id of the fragment that DrawListFoot draws.
const ListFootID = "callback-foot"

// ListFoot follows the rows: the way to other pages, or what stands in for an empty list.
type ListFoot struct {
	Empty                Empty
	Showing              string
	PreviousURL, NextURL string
}

// FormResult is what a form says after it was sent: that it worked, or why not.
type FormResult struct {
	Done, Error string
}

// Input is one labelled box of a form.
type Input struct {
	Label, Name, Value, Hint string
	Type                     string // "text" if empty
	Autocomplete             string // "off" if empty
	Required                 bool
}

// Change is one field that the record changed. Empty values are unknown.
type Change struct {
	Label  string
	Before string
	After  string
	Why    string
}

// Value is a figure that opens the calls behind it. Empty Text is unknown.
type Value struct {
	Text       string
	URL, Opens string // optional: the list of calls, and what it holds
	Bar        Bar
}

// Bar is a share drawn beside a value. It is left out if it has no tone.
type Bar struct {
	Share float64
	Tone  Tone
}

// Stat is a figure against the period before.
type Stat struct {
	Key, Label    string
	Value, Before Value
	Change        Badge // empty where there is no fair comparison
	Note          string
}

// SiteTick is a site's checkbox.
type SiteTick struct {
	Slug, Name string
	Ticked     bool
}

// Period is a link to a common range of dates.
type Period struct {
	Label   string
	URL     string
	Current bool
}

// Opening is a figure that leads to a list of n things, unless there are none.
func Opening[N int | int64](text string, n N, url, opens string) Value {
	if n <= 0 {
		return Value{Text: text}
	}
	return Value{Text: text, URL: url, Opens: opens}
}

// Options offers each value under its label, after any options that come first.
func Options[T ~string](values []T, label func(T) string, first ...Option) []Option {
	for _, value := range values {
		first = append(first, Option{Value: string(value), Label: label(value)})
	}
	return first
}
