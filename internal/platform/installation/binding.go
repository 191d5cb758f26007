// Package installation keeps a data folder and its database together, so that
// no mistake of an operator's sends one installation's webhooks to another's database.
package installation

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/platform/disk"
)

const fileName = "installation.json"

// Binding says which database a data folder belongs to. Its JSON is a stored format.
// The zero value is a folder that is new, or was last used by the first release.
type Binding struct {
	ID uuid.UUID `json:"id"`
	// Private tells the database in the folder from a copy of it elsewhere, which has the same id.
	Private bool `json:"private"`
	// Former lists the installations whose spool files and sources this one has taken over.
	Former []uuid.UUID `json:"former,omitempty"`
	// WentBackAt is when the database was last restored for an older release. A server that was running by then must not upgrade it.
	WentBackAt time.Time `json:"went_back_at,omitzero"`
}

// Read returns a data folder's binding. It reads the file afresh, since a command may change it while the server runs.
func Read(dataDir string) (Binding, error) {
	encoded, err := os.ReadFile(filepath.Join(dataDir, fileName))
	if errors.Is(err, fs.ErrNotExist) {
		return Binding{}, nil
	}
	if err != nil {
		return Binding{}, fmt.Errorf("cannot tell which installation the data folder belongs to; run Callvault as its owner: %w", err)
	}
	var b Binding
	if json.Unmarshal(encoded, &b) != nil {
		return Binding{}, nil //nolint:nilerr // The copy of the sources has the id too, and the file is made again from that.
	}
	return b, nil
}

// Write binds a data folder.
func (b Binding) Write(dataDir string) error {
	encoded, err := json.Marshal(b)
	if err == nil {
		err = disk.Replace(filepath.Join(dataDir, fileName), append(encoded, '\n'))
	}
	if err != nil {
		return fmt.Errorf("tie the data folder to its database: %w", err)
	}
	return nil
}

// Bound reports whether the folder has been bound to a database.
func (b Binding) Bound() bool { return b.ID != uuid.Nil }

// Owns reports whether a file that carries id is this installation's. One that carries none is its folder's.
func (b Binding) Owns(id uuid.UUID) bool {
	return id == uuid.Nil || id == b.ID || slices.Contains(b.Former, id)
}

// MovedTo is the binding to another database, which takes over the files of this one and of any others named.
func (b Binding) MovedTo(id uuid.UUID, private bool, others ...uuid.UUID) Binding {
	moved := Binding{ID: id, Private: private, WentBackAt: b.WentBackAt}
	for _, former := range slices.Concat(b.Former, []uuid.UUID{b.ID}, others) {
		if !moved.Owns(former) {
			moved.Former = append(moved.Former, former)
		}
	}
	return moved
}
