package rollup

import (
	"encoding/binary"
	"errors"
)

var errBroken = errors.New(`some stored sums cannot be read; run "callvault recount"`)

// Encoder lays sums out as varints, since a year's report reads millions of small numbers.
type Encoder []byte

// Int adds a number. One below zero takes ten bytes.
func (e *Encoder) Int(n int64) { *e = binary.AppendUvarint(*e, uint64(n)) }

// Bytes adds a text, or a part that can be passed over whole.
func (e *Encoder) Bytes(part []byte) {
	e.Int(int64(len(part)))
	*e = append(*e, part...)
}

// Decoder reads what an Encoder wrote. Past its end it gives zeros, and the read that it is part of fails.
type Decoder struct {
	rest   []byte
	broken bool
}

// Int reads a number.
func (d *Decoder) Int() int64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.Fail()
		return 0
	}
	d.rest = d.rest[size:]
	return int64(n)
}

// Len reads how many things follow, each of at least a byte.
func (d *Decoder) Len() int {
	n := d.Int()
	if n < 0 || n > int64(len(d.rest)) {
		d.Fail()
		return 0
	}
	return int(n)
}

// Bytes reads a text, or passes over a part.
func (d *Decoder) Bytes() (part []byte) {
	n := d.Len()
	part, d.rest = d.rest[:n], d.rest[n:]
	return part
}

// Part has read take the next part, as far as it cares to, if that is wanted.
func (d *Decoder) Part(wanted bool, read func(*Decoder)) {
	if part := (Decoder{rest: d.Bytes()}); wanted {
		read(&part)
		d.broken = d.broken || part.broken
	}
}

// Fail says that what was read cannot be right.
func (d *Decoder) Fail() { d.rest, d.broken = nil, true }
