from lookalike.delivery.files import downloads

Download = downloads.Download
Offer = downloads.DownloadPreview
download = downloads.download
offer = downloads.preview_download
