package localpg

import "strings"

// privateSettings keep the server and its log to ourselves. They go on the
// command line, where no edit to a configuration file can undo them.
var privateSettings = []string{
	"listen_addresses=",
	// The server works from inside the cluster's folder, and a relative path
	// is never too long for a socket.
	"unix_socket_directories=.",
	"unix_socket_permissions=0700",
	"port=" + port,

	"logging_collector=off",
	"log_destination=stderr",
	// Even an error's first line can quote a caller's number. This level ranks
	// above ERROR, so it keeps only the server's own news and its failures.
	"log_min_messages=log",
	"log_min_error_statement=panic",
	"log_error_verbosity=terse",
	"log_statement=none",
	"log_min_duration_statement=-1",
	"log_parameter_max_length=0",
	"log_parameter_max_length_on_error=0",
	"log_checkpoints=off",
}

var (
	durableSettings   = []string{"fsync=on", "synchronous_commit=on", "full_page_writes=on"}
	throwawaySettings = []string{"fsync=off", "full_page_writes=off", "max_connections=400"}
)

func (c *Cluster) serverOptions() []string {
	disk := durableSettings
	if c.throwaway {
		disk = throwawaySettings
	}
	var options []string
	for _, group := range [][]string{privateSettings, disk} {
		for _, setting := range group {
			options = append(options, "-c", setting)
		}
	}
	return options
}

// firstStatements finish a new cluster, one to a line. An admin may change
// these settings later with ALTER SYSTEM.
func firstStatements() string {
	return strings.Join([]string{
		"CREATE DATABASE " + databaseName,
		"ALTER SYSTEM SET max_connections = 150",
		"ALTER SYSTEM SET timezone = 'UTC'",
		"ALTER SYSTEM SET log_timezone = 'UTC'",
		// So that the cluster stays private if someone starts it by hand.
		"ALTER SYSTEM SET listen_addresses = ''",
		"ALTER SYSTEM SET unix_socket_directories = '.'",
	}, "\n") + "\n"
}
