package layout

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
	"callvault/internal/vault"
)

const (
	// DraftLife is how long a file is held while its sender says how to read it.
	DraftLife = time.Hour
	// draftsEach is how many files one person may have held. A further one pushes out the oldest.
	draftsEach = 3
	draftLabel = "import draft"
)

// ErrNoDraft is also what another person gets for a file that is still held.
var ErrNoDraft = refusal.Gone("A file is held for an hour, only for the person who sent it, and not once it is imported or a caller is erased. Open Import and choose it again.").
	Titled("That file is no longer held")

// Draft is a file that is held between the steps of the import page.
type Draft struct {
	Token    string // names it in the page's address, and is never stored
	FileName string
	File     []byte
	Until    time.Time
	Choices
	// Revision counts the changes of Choices, so that what is imported is what was previewed.
	Revision int32
}

// Choices is how far the sender has got. Its JSON is stored.
type Choices struct {
	Mapping Mapping `json:"mapping"`
	// Reason is why the file was not simply imported. It is empty once the sender has sent the form.
	Reason Reason `json:"reason"`
}

// Reason says why a file is held.
type Reason string

// The reasons.
const (
	NewLayout     Reason = "new"
	DoubtedLayout Reason = "doubted"
	NoHeader      Reason = "no header" // so the remembered layout may be another system's
	KnownLayout   Reason = "known"     // but this file leaves something open
)

// Drafts is one person's held files. They are sealed under their tokens, so a copy of the database does not open them.
type Drafts struct {
	DB    postgres.Querier
	Owner string
	Now   time.Time
}

func draftKey(token string) (id []byte, key secret.Key, err error) {
	raw := sha256.Sum256([]byte(token))
	sum := sha256.Sum256(raw[:])
	key, err = secret.Keyring{Given: base64.StdEncoding.EncodeToString(raw[:])}.Key()
	return sum[:], key, err
}

// Hold keeps the file that a question is about, and returns its token. It reads none of a file that is too large.
func (d Drafts) Hold(ctx context.Context, name string, upload *io.SectionReader, q *QuestionError) (token string, err error) {
	const largest = 64 << 20 // It is in memory several times over whenever it is shown.
	if upload.Size() > largest {
		return "", refusal.TooLarge("a file of over %d MiB cannot be held while you choose its columns: gzip it, or import a few days of it first, so that its layout is remembered", largest>>20)
	}
	file := make([]byte, upload.Size())
	if _, err := io.ReadFull(upload, file); err != nil {
		return "", fmt.Errorf("read the file to hold: %w", err)
	}
	choices, p := Choices{Mapping: q.Mapping, Reason: NewLayout}, q.Proposal()
	if q.Earlier != nil {
		if choices.Reason = KnownLayout; q.Earlier.Doubted {
			choices.Reason = DoubtedLayout
		} else if q.noHeader {
			choices.Reason = NoHeader
		}
	}
	if p.Zone != Unknown {
		choices.Mapping.Zone = p.Zone
	}
	if p.Site != Unknown {
		choices.Mapping.Site = p.Site
	}
	token = rand.Text()
	id, key, err := draftKey(token)
	if err != nil {
		return "", err
	}
	row := ingestdb.DraftAddParams{
		ID: id, Owner: d.Owner, Until: d.Now.Add(DraftLife), FileName: vault.CleanText(name, 200), Sealed: key.Seal(file, draftLabel), OthersKept: draftsEach - 1,
	}
	if row.Choices, err = json.Marshal(choices); err == nil {
		err = ingestdb.New(d.DB).DraftAdd(ctx, row)
	}
	if err != nil {
		return "", fmt.Errorf("hold the file: %w", err)
	}
	return token, nil
}

// Open returns a held file.
func (d Drafts) Open(ctx context.Context, token string) (Draft, error) {
	id, key, err := draftKey(token)
	if err != nil {
		return Draft{}, err
	}
	row, err := ingestdb.New(d.DB).DraftGet(ctx, ingestdb.DraftGetParams{ID: id, Owner: d.Owner, Now: d.Now})
	if errors.Is(err, pgx.ErrNoRows) {
		return Draft{}, ErrNoDraft
	}
	draft := Draft{Token: token, FileName: row.FileName, Until: row.Until, Revision: row.Revision}
	if err == nil {
		draft.File, err = key.Open(row.Sealed, draftLabel)
	}
	if err == nil {
		err = json.Unmarshal(row.Choices, &draft.Choices)
	}
	if err != nil {
		return Draft{}, fmt.Errorf("read the held file: %w", err)
	}
	return draft, nil
}

// Choose saves what the sender has said of a file that Open returned.
func (d Drafts) Choose(ctx context.Context, draft Draft, m Mapping) error {
	id, _, err := draftKey(draft.Token)
	if err != nil {
		return err
	}
	choices, err := json.Marshal(Choices{Mapping: m})
	if err != nil {
		return err
	}
	return ingestdb.New(d.DB).DraftChoose(ctx, ingestdb.DraftChooseParams{ID: id, Choices: choices})
}

// Discard deletes a held file, if it is still there.
func (d Drafts) Discard(ctx context.Context, token string) error {
	id, _, err := draftKey(token)
	if err != nil {
		return err
	}
	return ingestdb.New(d.DB).DraftDelete(ctx, ingestdb.DraftDeleteParams{ID: id, Owner: d.Owner})
}

// PruneDrafts deletes the files whose time is up.
func PruneDrafts(ctx context.Context, q postgres.Querier, now time.Time) error {
	return ingestdb.New(q).DraftsPrune(ctx, now)
}
