package staffstore

import (
	"cmp"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/practice"
)

// NewNames lists the names that one source's facts, told at one time, give to people, where they are news.
func NewNames(sourceID int32, facts []staff.Fact, toldAt time.Time, directory *practice.Directory) (listed []practice.ListedName) {
	for _, f := range facts {
		if id := cmp.Or(f.Name, f.Person); f.FullName != "" && directory.Names(practice.StaffNames).ListedBy(sourceID, id) != f.FullName {
			listed = append(listed, practice.ListedName{Kind: practice.StaffNames, SourceID: sourceID, ID: id, Name: f.FullName, At: toldAt})
		}
	}
	return listed
}
