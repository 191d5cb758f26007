package importer

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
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

// add puts a row at the end. The size before that is its place.
func (f *rowFile) add(r *row) error {
	body := r.encode()
	record := binary.BigEndian.AppendUint32(make([]byte, 0, rowHead+len(body)), uint32(len(body)))
	record = append(binary.BigEndian.AppendUint32(record, uint32(r.siteID)), r.claimedID[:]...)
	_, err := f.Write(append(record, body...))
	return err
}

func (f *rowFile) at(place int64) (row, error) {
	return readRow(io.NewSectionReader(f, place, f.Size()-place), place)
}

// batches yields the rows in the order in which they were added. It reads
// a batch ahead, so that the database does not wait for it.
func (f *rowFile) batches() iter.Seq2[[]row, error] {
	return func(yield func([]row, error) bool) {
		in, place := bufio.NewReaderSize(f.Reader(), 64<<10), int64(0)
		var next []row
		var err error
		read := func() {
			next = make([]row, 0, batch)
			for end := min(place+batchBytes, f.Size()); err == nil && place < end && len(next) < batch; {
				var r row
				r, err = readRow(in, place)
				next, place = append(next, r), place+int64(rowHead+len(r.body))
			}
		}
		var reading sync.WaitGroup
		defer reading.Wait()
		for read(); err == nil && len(next) > 0; reading.Wait() {
			rows := next
			if reading.Go(read); !yield(rows, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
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
		err = jsonv2.Unmarshal(r.body, &r.Row)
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
