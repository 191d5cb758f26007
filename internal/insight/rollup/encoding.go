package rollup

import (
	"encoding/binary"
	"errors"
	"math/bits"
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

// Sums adds up to 63 numbers, of which many are zero: first which are not, and then those.
func (e *Encoder) Sums(sums []*int64) {
	var present int64
	for i, n := range sums {
		if *n != 0 {
			present |= 1 << i
		}
	}
	e.Int(present)
	for _, n := range sums {
		if *n != 0 {
			e.Int(*n)
		}
	}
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

// AddSums adds what Encoder.Sums wrote to the same list of numbers.
func (d *Decoder) AddSums(sums []*int64) {
	present := uint64(d.Int()) & (1<<len(sums) - 1)
	rest := d.rest
	for ; present != 0; present &= present - 1 {
		n, size := binary.Uvarint(rest)
		if size <= 0 {
			d.Fail()
			return
		}
		*sums[bits.TrailingZeros64(present)] += int64(n)
		rest = rest[size:]
	}
	d.rest = rest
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
