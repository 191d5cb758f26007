package report

// InTarget is the calls that count for the service level.
func (f Figures) InTarget() int64 { return f.inTarget }
