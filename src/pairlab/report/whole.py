from pairlab.report.folder import write_report as write_report
