package demo

// Folder is where the demo keeps its data.
func (d *Demo) Folder() string { return d.folder }
