package importer

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/google/uuid"

	"callvault/internal/platform/scratch"
)

// batch is how many rows go into one statement, unless they come to batchBytes first.
const (
	batch      = 2000
	batchBytes = 2 << 20
)

// rowFile keeps a file's checked rows out of memory until they are stored.
// Each is the length of its body, its site, its claimed id and its body.
type rowFile struct{ scratch.Buffer }

const rowHead = 4 + 4 + len(uuid.UUID{})

// add returns the place at which the row can be read again.
func (f *rowFile) add(r *row) (place int64, err error) {
	body, place := r.encode(), f.Size()
	record := binary.BigEndian.AppendUint32(make([]byte, 0, rowHead+len(body)), uint32(len(body)))
	record = append(binary.BigEndian.AppendUint32(record, uint32(r.siteID)), r.claimedID[:]...)
	_, err = f.Write(append(record, body...))
	return place, err
}

func (f *rowFile) at(place int64) (row, error) {
	return readRow(io.NewSectionReader(f, place, f.Size()-place), place)
}

// batches yields the rows in the order in which they were added.
func (f *rowFile) batches() iter.Seq2[[]row, error] {
	return func(yield func([]row, error) bool) {
		in := bufio.NewReaderSize(f.Reader(), 64<<10)
		for place := int64(0); place < f.Size(); {
			rows := make([]row, 0, batch)
			for end := min(place+batchBytes, f.Size()); place < end && len(rows) < batch; {
				r, err := readRow(in, place)
				if err != nil {
					yield(nil, err)
					return
				}
				rows, place = append(rows, r), place+int64(rowHead+len(r.body))
			}
			if !yield(rows, nil) {
				return
			}
		}
	}
}

func readRow(in io.Reader, place int64) (row, error) {
	var head [rowHead]byte
	_, err := io.ReadFull(in, head[:])
	r := row{place: place, siteID: int32(binary.BigEndian.Uint32(head[4:])), claimedID: uuid.UUID(head[8:])}
	if err == nil {
		r.body = make([]byte, binary.BigEndian.Uint32(head[:]))
		_, err = io.ReadFull(in, r.body)
	}
	if err == nil {
		err = json.Unmarshal(r.body, &r.Row)
	}
	if err != nil {
		return row{}, fmt.Errorf("read a checked row again: %w", err)
	}
	return r, nil
}

// encode gives the body of the row's event.
func (r *row) encode() []byte {
	if r.body == nil {
		r.body, _ = json.Marshal(&r.Row) // Only a year could fail it, and Check has seen to those.
	}
	return r.body
}

// rename gives the row another id, or another provider's.
func (r *row) rename(provider, id string) {
	if provider != r.Provider || id != r.ProviderCallID {
		r.Provider, r.ProviderCallID, r.body = provider, id, nil
	}
}
