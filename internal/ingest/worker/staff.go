package worker

import (
	"context"

	"callvault/internal/ingest/staffstore"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// writeStaff only stores facts. Readers fold them, so that calls never wait for that.
func writeStaff(ctx context.Context, q postgres.Querier, jobs []job) error {
	var said []staffstore.Said
	for _, j := range jobs {
		if len(j.Staff) > 0 {
			said = append(said, staffstore.Said{EventID: j.claim.ID, SourceID: j.claim.SourceID, Facts: j.Staff})
		}
	}
	return staffstore.Write(ctx, q, parsedAgain(jobs), said)
}

func staffNames(jobs []job, directory *practice.Directory) (listed []practice.ListedName) {
	for _, j := range jobs {
		listed = append(listed, staffstore.NewNames(j.claim.SourceID, j.Staff, j.claim.ReceivedAt, directory)...)
	}
	return listed
}
