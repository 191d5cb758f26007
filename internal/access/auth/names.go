package auth

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
)

const fullNameMax = 60

// Names has what to call each user, by e-mail address. The zero value gives only stand-ins.
type Names map[string]string

// Of returns what to show for the account that a claim or a note holds. A user
// who has been removed gets a stand-in, and a token keeps its own name.
func (n Names) Of(account string) string { return cmp.Or(n[account], standIn(account)) }

// ShownName is the viewer's name, or a stand-in if they have given none.
func (v Viewer) ShownName() string { return cmp.Or(v.FullName, standIn(v.Name)) }

// Names reads what every user is called.
func (a *Accounts) Names(ctx context.Context) (Names, error) {
	rows, err := accessdb.New(a.pool).UserNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("read people's names: %w", err)
	}
	names := make(Names, len(rows))
	for _, row := range rows {
		names[row.Email] = cmp.Or(row.FullName, standIn(row.Email))
	}
	// People choose their own names, so taking a colleague's must not pass for the colleague.
	names.tellApart(func(email string) string { return strings.Split(email, "@")[0] })
	names.tellApart(func(email string) string { return email[strings.Index(email, "@")+1:] })
	return names, nil
}

// tellApart adds part of the address to each name that is shared.
func (n Names) tellApart(part func(email string) string) {
	holders := map[string]int{}
	for _, name := range n {
		holders[strings.ToLower(name)]++
	}
	for email, name := range n {
		if holders[strings.ToLower(name)] > 1 && !strings.EqualFold(name, part(email)) {
			n[email] = name + " (" + part(email) + ")"
		}
	}
}

// standIn makes "Jo Smith" of jo.smith@example.org.
func standIn(account string) string {
	user, _, isAddress := strings.Cut(account, "@")
	if !isAddress {
		return account
	}
	words := strings.FieldsFunc(user, func(r rune) bool { return strings.ContainsRune("._+", r) })
	for i, word := range words {
		first, size := utf8.DecodeRuneInString(word)
		words[i] = string(unicode.ToUpper(first)) + word[size:]
	}
	return cmp.Or(strings.Join(words, " "), "A colleague")
}

// CleanFullName returns a person's name as it is stored. It may be empty.
func CleanFullName(typed string) (string, error) {
	name := strings.Join(strings.Fields(typed), " ")
	if !isPlainText(name) || utf8.RuneCountInString(name) > fullNameMax || strings.Contains(name, "@") {
		return "", refusal.Invalid("%.80q cannot be a person's name; use up to %d characters, and not an e-mail address", typed, fullNameMax)
	}
	return name, nil
}

// SetFullName changes what a user is called. An empty name takes it away.
func (a *Accounts) SetFullName(ctx context.Context, email, typed string) error {
	email, err := CleanEmail(email)
	if err != nil {
		return err
	}
	return setFullName(ctx, a.pool, email, typed)
}

func setFullName(ctx context.Context, q postgres.Querier, email, typed string) error {
	name, err := CleanFullName(typed)
	if err != nil {
		return err
	}
	n, err := accessdb.New(q).UserNameSet(ctx, accessdb.UserNameSetParams{Email: email, FullName: name})
	if err != nil {
		return fmt.Errorf("name user %s: %w", email, err)
	}
	if n == 0 {
		return noSuchUser(email)
	}
	return nil
}
