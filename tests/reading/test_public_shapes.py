"""Invented files in the shapes of public data sets: each is read rightly, or asked about."""

from functools import partial

import pytest

from cfviz.io.reading import ReadOptions, read
from tests.reading.invented import question
from tests.reading.public_shapes import Shape

amazon = partial(Shape, user="A{u:013}", item="B00{i:07}")
hashed = partial(Shape, user="{user_hash}", item="{item_hash}")
named = partial(Shape, user="{name}", item="{title}")
clicks = partial(Shape, value="1")
matrix = partial(Shape, item="{title}", cell="{V}", blank="")
unnamed_matrix = partial(matrix, "", user="User {u}", item="Item {k}")
ZEROS = {"value": "{or_0}", "answers": ("--missing 0",)}
NO_RATING = ("--rating none",)

# fmt: off
SHAPES = {
    "Amazon, items first": amazon("", "{I},{U},{V}.0,{t}", by="i"),
    "Amazon reviews": amazon("", '{{"overall":{V}.0,"vote":"{qty}","reviewerID":"{U}","asin":"{I}",'
        '"style":{{"Format:":"CD"}},"reviewerName":"{name}","unixReviewTime":{t}}}'),
    "Amazon 2023": amazon("", '{{"rating":{V},"title":"Nice {n}","images":[],"asin":"{I}",'
        '"parent_asin":"{I}","user_id":"{U}","timestamp":{t}000,"helpful_vote":{few}}}'),
    "Amazon foods": amazon("Id,ProductId,UserId,ProfileName,HelpfulnessNumerator,Score,Time,Text",
        "{n},{I},{U},{name},{few},{V},{t},Text {n}"),
    "Amazon's own": amazon("customer_id,review_id,product_id,product_title,star_rating,total_votes",
        "{U},R{row_hash},{I},{title},{V},{qty}"),
    "Yelp": hashed("", '{{"votes":{{"funny":0,"useful":{few}}},"user_id":"{U}","stars":{V},'
        '"date":"{d:%F}","type":"review","business_id":"{I}"}}'),
    "Yelp tips": clicks("user_id,business_id,text,date,compliment_count",
        "{U},{I},Try {n},{d:%F},{few}", answers=NO_RATING),
    "Yelp with the businesses' stars": hashed("user_id,business_id,stars_x,stars_y,review_count",
        "{U},{I},{V},{kind}.5,{i}"),
    "Google Local": Shape("", '{{"user_id":"{U}","rating":{V},"resp":{{"time":{t},"text":"Hi"}},'
        '"gmap_id":"{I}"}}', item="0x87{item_hash}"),
    "Jester, long": Shape("", "{U}\t\t{I}\t\t{V}", item="{k}", value="{joke:.3f}"),
    "Jester": unnamed_matrix("{count},{cells}", value="{joke:.2f}", blank="99",
        answers=("--missing 99",)),
    "Book-Crossing": Shape('"User-ID";"ISBN";"Book-Rating"', '"{U}";"{I}";"{V}"', item="{i:09}X",
        **ZEROS),
    "Goodbooks": Shape("book_id,user_id,rating", "{I},{U},{V}", by="i"),
    "Goodreads": Shape("user_id,book_id,is_read,rating", "{U},{I},{bit},{V}", **ZEROS),
    "Last.fm": Shape("userID\tartistID\tweight", "{U}\t{I}\t{V}", value="{plays}"),
    "Last.fm 360K": hashed("", "{U}\t{I}\t{title}\t{V}", value="{plays}"),
    "Last.fm 1K": hashed("", "{U}\t{d:%FT%TZ}\t{I}\t{title}\t{row_hash}\tSong {n}", value="1"),
    "Steam": Shape("app_id,helpful,date,is_recommended,hours,user_id,review_id",
        "{I},{few},{d:%F},{V},{plays}.5,{U},{n}", value="{like}"),
    "Steam libraries": Shape("", '{{"user_id":"{U}","items":[{cells}]}}', value="{plays}",
        cell='{{"item_id":"{I}","item_name":"{title}","playtime_forever":{V}}}',
        answers=("--rating playtime",)),
    "Netflix, flattened": Shape("Cust_Id,Rating,Movie_Id", "{U},{V}.0,{I}", by="i"),
    "Epinions": Shape("", " {U} {I} {V}"),
    "Epinions with helpfulness": Shape("", "{U} {I} {kind} {V} {other} {t}",
        answers=("--rating 'Column 4'",)),
    "Ciao": Shape("", "{U},{I},{kind},{n},{V},{d:%F}", answers=("--rating 'Column 5'",)),
    "Yahoo! Movies": Shape("", "{U}\t{I}\t{ten}\t{V}", answers=("--rating 'Column 4'",)),
    "KONECT": Shape("% bip weighted\n% 200 16 24", "{U} {I} {V} {t}", item="{k}"),
    "SNAP": clicks("# Directed graph\n# FromNodeId\tToNodeId", "{U}\t{I}"),
    "a header in a comment": Shape("# user item rating", "{U} {I} {V}"),
    "anime": Shape("user_id,anime_id,rating", "{U},{I},{V}", value="{or_minus}",
        answers=("--missing -1",)),
    "anime lists": Shape("username,anime_id,my_watched_episodes,my_score,my_status,my_last_updated",
        "{U},{I},{qty},{V},2,{t}", user="{name}", **ZEROS),
    "anime with their means": Shape("anime_id,name,rating,members,user_id,user_rating",
        "{I},{title},{kind}.{k},{i}00,{U},{V}", value="{ten}", by="i"),
    "Yoochoose clicks": clicks("", "{U},{d:%FT%T}.277Z,{I},{kind}", item="21453{i:04}"),
    "Instacart": clicks("order_id,product_id,add_to_cart_order,reordered", "{U},{I},{other},{bit}",
        answers=NO_RATING),
    "H&M": clicks("t_dat,customer_id,article_id,price,sales_channel_id",
        "{d:%F},{U},{I},0.0{ten},{other}", item="0663{i:06}"),
    "a grocer": clicks("Member_number,Date,itemDescription", "{U},{d:%d-%m-%Y},{I}",
        item="{title}"),
    "dunnhumby": Shape("household_key,BASKET_ID,DAY,PRODUCT_ID,QUANTITY,SALES_VALUE,STORE_ID",
        "{U},2698{n},{n},{I},{V},{price},36{kind}", value="{qty}"),
    "products with their ratings": Shape("customer_id,product_id,product_rating,quantity",
        "{U},{I},{kind}.5,{V}", value="{qty}"),
    "the hour of each click": clicks("user_id,item_id,date,hour", "{U},{I},{d:%F},{d.hour}"),
    "skips": clicks("session_id,track_id,skipped", "{U},{I},{bit}", answers=NO_RATING),
    "Gowalla": clicks("", "{U}\t{d:%FT%TZ}\t30.{i}\t-97.{i}\t{I}"),
    "Foursquare": hashed("userId,venueId,venueCategory,latitude,timezoneOffset,utcTimestamp",
        "{U},{I},Bar,40.{i},-240,{d:%a %b %d %T +0000 %Y}", value="1"),
    "Reddit": named("username,subreddit,utc", "{U},{I},{t}.0", value="1"),
    "RecBole": Shape("user_id:token\titem_id:token\tlabel:float", "{U}\t{I}\t{V}", value="{like}"),
    "LibFM": Shape("", "{V} {U} {I}", user="{u}:1", item="1{i:03}:1"),
    "LIBSVM": Shape("", "{U} {cells}", cell="{I}:{V}", between=" "),
    "LightGCN": clicks("", "{U} {cells}", cell="{I}", between=" "),
    "CiteULike": clicks("", "{count} {cells}", user="Basket {u}", cell="{I}", between=" "),
    "BeerAdvocate": named("brewery_id,review_time,review_overall,review_aroma,review_profilename,"
        "beer_name,beer_abv", "{kind},{t},{V},{other},{U},{I},{kind}.5"),
    "BoardGameGeek": Shape(",user,rating,comment,ID,name", "{n},{U},{V},,{I},{title}",
        user="{name}", value="{ten}"),
    "ModCloth": Shape("item_id,user_id,rating,size,fit,category,year,split",
        "{I},{U},{V},{other},Just right,Dresses,2012,{bit}"),
    "Douban": named("电影名,用户名,评分", "{I},{U},{V}", by="i"),
    "names of items": Shape("name,reviewer_hash,rating", "{I},{U},{V}", user="{user_hash}",
        item="{title}"),
    "hotels": Shape("user,hotel,hotel_stars,my_opinion", "{U},{I},{kind},{V}"),
    "TripAdvisor's bubbles": Shape("user,hotel,rating", "{U},{I},bubble_{V}0",
        answers=("--order bubble_10,bubble_20",)),
    "R's InstEval": Shape('"","s","d","studage","lectage","service","dept","y"',
        '"{n}","{U}","{I}","{other}","{qty}","{bit}","{kind}",{V}',
        answers=("--rating y",)),
    "R's sparse summary": Shape('"i","j","x"', "{U},{I},{V}", item="{k}"),
    "R's recommenderlab": matrix('"",{items}', '"{U}",{cells}', user="u{u}", item="j{k}",
        value="{joke:.2f}", blank="NA"),
    "R's bfi": matrix('"",{items},gender,education,age', '"{U}",{cells},1,{other},{age}',
        user="616{u:02}", item="A{k}", blank="NA"),
    "ARFF": Shape("@relation r\n@attribute user numeric\n@attribute item numeric\n@data",
        "{U},{I},{V}"),
    "psql": Shape(" user_id | movie_id | rating \n---------+----------+-------",
        " {U:>7} | {I:>8} | {V:>6}"),
    "SPSS": matrix("id;sex;age;{items};filter_$", "{U};{bit};{age};{cells};1", item="V{k}",
        blank=" ", between=";"),
    "SPSS with weights": matrix("caseid,weight,{items}", "{U},0.{age}1,{cells}", user="10{u:02}",
        blank="-9", answers=("--ignore weight", "--missing -9")),
    "Stata": matrix("id\t{items}", "{U}\t{cells}", blank=".", between="\t"),
    "Coat": unnamed_matrix("{cells}", blank="0", between=" ", answers=("--missing 0",)),
    "Microsoft Forms": matrix("ID,Start time,Email,Name,{items}",
        "{U},{d:%m/%d/%y %T},anonymous,,{cells}"),
    "REDCap": matrix("record_id,survey_timestamp,{items},survey_complete", "{U},{d},{cells},2"),
    "a form's checkboxes": named("Timestamp,Name,Which have you seen?", '{d},{U},"{cells}"',
        value="1", cell="{I}", between=", ", answers=("--layout lists",)),
    "a list beside an age": named("user,age,movies", "{U},{age},{cells}", value="1", cell="{I}",
        between=";", answers=("--layout lists",)),
}
LOGS = {
    "RetailRocket": Shape("timestamp,visitorid,event,itemid,transactionid",
        "{t}000,{U},{action},{I},", by="t"),
    "Taobao": Shape("", "{U},{I},{kind}520,{action},{t}"),
    "Tmall": Shape("user_id,item_id,cat_id,time_stamp,action_type",
        "{U},{I},{kind},{d:%m%d},{event}"),
    "OTTO": Shape("session,aid,ts,type", "{U},{I},{t}000,{event}"),
    "Personalize": Shape("USER_ID,ITEM_ID,EVENT_TYPE,EVENT_VALUE", "{U},{I},{action},{r}"),
}
# fmt: on


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_ratings(triples, shape):
    data, options = shape.file(), {}
    for option in shape.answers:
        answers = question(data, **options).answers
        options |= next(one for one in answers if one.option.startswith(option)).change
    reading = read(data, ReadOptions(**options))
    unrated = 0 if reading.ratings.implicit else reading.options.missing
    assert triples(reading.ratings) == {row for row in shape.truth() if row[2] != unrated}


@pytest.mark.parametrize("shape", LOGS.values(), ids=LOGS)
def test_logs(triples, shape):
    answer = question(shape.file()).answers[0]
    ratings = read(shape.file(), answer.apply(ReadOptions())).ratings
    assert {row[:2] for row in triples(ratings)} == {row[:2] for row in shape.truth()}
    assert len(ratings.log.type_names) == 3
