package templates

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
