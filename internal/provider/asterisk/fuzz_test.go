package asterisk_test

import "testing"

func FuzzAdmit(f *testing.F) { suite.FuzzAdmit(f) }

func FuzzFold(f *testing.F) { suite.FuzzFold(f, nil) }
