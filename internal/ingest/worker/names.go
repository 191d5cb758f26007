package worker

import (
	"cmp"

	"callvault/internal/practice"
)

// queueNames lists the names that the jobs give to queues' ids, where they are news. Some of a
// provider's events have only the id, so calls that are known by those alone get the name too.
func queueNames(jobs []job, directory *practice.Directory) (listed []practice.ListedName) {
	known := directory.Names(practice.QueueNames)
	for _, j := range jobs {
		for _, facts := range j.Facts {
			for _, f := range facts {
				if f.QueueID != "" && f.QueueName != "" && known.ListedBy(j.claim.SourceID, f.QueueID) != f.QueueName && directory.Extension(f.QueueID).Name == "" {
					listed = append(listed, practice.ListedName{Kind: practice.QueueNames, SourceID: j.claim.SourceID, ID: f.QueueID, Name: f.QueueName, At: cmp.Or(f.Seen, f.At)})
				}
			}
		}
	}
	return listed
}
