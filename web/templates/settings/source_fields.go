package settings

import (
	"slices"
	"strings"

	"callvault/internal/provider"
	"callvault/web/templates"
)

var apiAddress = provider.Field{Flag: "api-url", Label: "API address (optional)", Hint: "Only if the provider has told you to use another region’s."}

// input is the box for one of a provider's fields, with what was typed into it.
func (f SourceForm) input(field provider.Field) templates.Input {
	in := templates.Input{Name: field.Flag, Label: field.Label, Hint: field.Hint}
	in.Value = map[string]string{"api-account": f.Account, "api-user": f.User, apiAddress.Flag: f.URL}[field.Flag]
	if field.Secret {
		// This asks a browser not to fill in the admin's own password, which "off" would not prevent.
		in.Type, in.Autocomplete = "password", "new-password"
	} else if field == apiAddress {
		in.Type = "url"
	}
	return in
}

// InFormWords replaces the flags that an error names with the labels of a provider's boxes.
func InFormWords(p provider.Info, text string) string {
	for _, field := range slices.Concat(p.API, []provider.Field{apiAddress, p.Secret}) {
		if field.Flag != "" {
			text = strings.ReplaceAll(text, "--"+field.Flag, "“"+strings.TrimSuffix(field.Label, " (optional)")+"”")
		}
	}
	return text
}
