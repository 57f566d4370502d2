package api

import (
	"time"

	"errand/models"
	"errand/models/feedback"
)

func feedbackRoutes(r *routes) {
	r = r.behind(admins)
	route(r, "count-ratings", "GET /ratings", models.MayRead, countRatings)
	route(r, "list-reports", "GET /reports", models.MayRead, listReports)
	route(r, "read-report", "GET /reports/{id}", models.MayRead, readReport)
	command(r, "close-report", "DELETE /reports/{id}", models.MayWrite, func(c *call, in *ByID) error {
		return c.write(func(tx *models.Tx) error { return feedback.Close(tx, in.ID) })
	})
}

// Ratings are the thumbs of the last days, in total.
type Ratings struct {
	Days int   `json:"days" doc:"How many days back the totals reach."`
	Up   int64 `json:"up" doc:"Thumbs up."`
	Down int64 `json:"down" doc:"Thumbs down."`
}

func countRatings(c *call, _ *struct{}) (Ratings, error) {
	totals, err := feedback.Count(c.scope, c.actor)
	return Ratings{feedback.Days, totals.Up, totals.Down}, err
}

// Report is an answer that somebody has reported.
type Report struct {
	ID      models.ID `json:"id"`
	Person  string    `json:"person"`
	Surface string    `json:"surface" doc:"Where the answer was given."`
	Time    time.Time `json:"time"`
}

// ReportedConversation is a report with all that it hands over.
type ReportedConversation struct {
	Report
	Note      string              `json:"note" doc:"What the person says is wrong."`
	Shortened bool                `json:"shortened" doc:"Whether earlier lines are left out."`
	Lines     []models.ReportLine `json:"lines" nullable:"false" doc:"The conversation, up to the reported answer."`
}

func reportOf(report feedback.Filed) Report {
	return Report{report.ID, report.By.Email, report.Surface, timeOf(report.CreatedAt)}
}

func listReports(c *call, in *Paged) (List[Report], error) {
	reports, err := feedback.Oldest(c.scope)
	return pageOf(reports, *in, func(r feedback.Filed) string { return string(r.ID) }, reportOf), err
}

func readReport(c *call, in *ByID) (whole ReportedConversation, err error) {
	err = c.Store.Write(c.ctx, c.actor, func(tx *models.Tx) error {
		report, err := feedback.Read(tx, in.ID)
		if err == nil {
			whole = ReportedConversation{reportOf(report), report.Note, report.Shortened, report.Lines}
		}
		return err
	})
	return whole, err
}
