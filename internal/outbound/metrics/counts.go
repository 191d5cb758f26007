package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"callvault/internal/ingest/source"
	"callvault/internal/outbound/alert"
)

// Counts are what this process has done since it started.
type Counts struct {
	sources    func() []source.Source
	deliveries *prometheus.CounterVec
	replies    *prometheus.HistogramVec
	alerts     *prometheus.CounterVec
}

// NewCounts returns counts that stand at zero.
func NewCounts(sources func() []source.Source) *Counts {
	return &Counts{
		sources: sources,
		deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "callvault_deliveries_total", Help: "Webhooks that this instance has answered.",
		}, []string{"source", "result"}),
		replies: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "callvault_reply_seconds", Help: "Time that this instance took to answer a webhook, rejections aside.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 1.5, 2.5, 5, 10},
		}, []string{"source"}),
		alerts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "callvault_alert_attempts_total", Help: "This instance's attempts to deliver an alert.",
		}, []string{"channel", "result"}),
	}
}

// Answered counts a webhook.
func (c *Counts) Answered(sourceID int32, result string, took time.Duration) {
	name := "" // for one that was refused before its source was known
	for _, s := range c.sources() {
		if s.ID == sourceID {
			name = s.Name
		}
	}
	c.deliveries.WithLabelValues(name, result).Inc()
	// Strangers must not be able to move the reply times.
	if result != "rejected" {
		c.replies.WithLabelValues(name).Observe(took.Seconds())
	}
}

// Attempted counts an attempt to deliver an alert.
func (c *Counts) Attempted(channel alert.Channel, worked bool) {
	result := "failed"
	if worked {
		result = "sent"
	}
	c.alerts.WithLabelValues(string(channel), result).Inc()
}

// Describe implements prometheus.Collector.
func (c *Counts) Describe(to chan<- *prometheus.Desc) {
	c.deliveries.Describe(to)
	c.replies.Describe(to)
	c.alerts.Describe(to)
}

// Collect gives every series from zero, or a rule would not see its first increase.
func (c *Counts) Collect(to chan<- prometheus.Metric) {
	for _, s := range c.sources() {
		c.replies.WithLabelValues(s.Name)
		for _, result := range []string{"accepted", "repeated", "refused", "rejected"} {
			c.deliveries.WithLabelValues(s.Name, result)
		}
	}
	for _, channel := range []alert.Channel{alert.ByMail, alert.ByWebhook} {
		c.alerts.WithLabelValues(string(channel), "sent")
		c.alerts.WithLabelValues(string(channel), "failed")
	}
	c.deliveries.Collect(to)
	c.replies.Collect(to)
	c.alerts.Collect(to)
}
