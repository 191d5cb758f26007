package templates

import "strconv"

// EventPath is the address of an event's page.
func EventPath(id int64) string { return "/vault/" + strconv.FormatInt(id, 10) }

// SourcePath is a source's own page.
func SourcePath(name string) string { return string(TabSources) + "/" + name }
